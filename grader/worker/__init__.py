"""The code that runs in the sandbox. It imports the standard library only, and holds no answer."""

# Cases are many small lists with no cycles, which Python's default would scan again and again.
ALLOCATIONS_PER_COLLECTION = 50_000
