"""Grade one submission: load it, replay the banks, explain what fails."""
