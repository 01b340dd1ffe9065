"""A small network that reads words, with no encoder, and learns from another method's trees."""
