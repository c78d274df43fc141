"""Training samples that are cut about strings and their damage."""
