"""The code that runs in the sandbox. It imports the standard library only, and holds no answer."""
