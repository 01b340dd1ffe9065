"""A span scorer on hidden states, self-trained on the cued trees."""
