from grader.answers import is_sequence


def is_accurate(answer, species, bar):
    if not is_sequence(answer) or len(answer) != len(species):
        return f"Return one species for each of the {len(species)} flowers."
    accuracy = sum(a == b for a, b in zip(answer, species)) / len(species)
    return accuracy >= bar or f"Your accuracy is {accuracy:.0%}; it must be at least {bar:.0%}."
