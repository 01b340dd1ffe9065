"""Making models: one loop, one trainer of spans, one store, and the recipes on them."""
