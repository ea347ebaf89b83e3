def largest(items):
    return sorted(items)[-1]
