"""Judges of answers. Each file is copied into the bank, so it stands alone and solves nothing."""
