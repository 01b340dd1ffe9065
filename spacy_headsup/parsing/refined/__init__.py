"""Networks on hidden states: the self-trained span scorer, and the supervised labeller."""
