"""What runs in a student's own kernel or script: `check`, `hint`, and the labs."""
