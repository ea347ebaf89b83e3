"""What each edit costs. The cheaper ones are likelier, and are tried first.

Taking a cause away costs less than making up for it, so that the place is the bug's own.
"""

# For each rule: its cost, what each further option of it adds, and the kind of change that it is.
RULES: dict[str, tuple[float, float, str]] = {
    # An expression's own parts.
    "other comparison": (1.0, 0.4, "comparison"),
    "length for emptiness": (1.2, 0, "comparison"),
    "other operator": (1.2, 0.6, "operator"),
    "and for or": (1.2, 0, "condition"),
    "drop not": (0.9, 0, "condition"),
    "drop sign": (0.9, 0, "sign"),
    "drop step's sign": (1.5, 0, "sign"),
    "drop 1": (0.9, 0, "off_by_one"),
    "drop constant": (0.9, 0, "extra"),
    "drop reversal": (0.8, 0, "extra"),
    "drop call": (1.1, 1.0, "extra"),
    "drop test": (1.15, 0, "extra"),
    "drop keyword": (1.4, 0, "extra"),
    "drop right side": (1.6, 0, "extra"),
    "drop left side": (2.0, 0, "extra"),
    "drop part": (1.8, 0, "extra"),  # an index, a method or a filter
    "drop branch": (1.9, 0, "extra"),
    "drop item": (2.0, 0, "extra"),
    "swap sides": (1.3, 0, "swap"),
    "swap items": (1.5, 0, "swap"),
    "regroup": (1.4, 0, "brackets"),
    "other brackets": (1.9, 0, "brackets"),
    "guard division": (2.6, 0.6, "guard"),
    "other truth": (1.0, 0, "constant"),
    "next number": (1.3, 0.3, "off_by_one"),
    "other constant": (1.7, 0.3, "constant"),
    "start at infinity": (2.0, 1.0, "constant"),
    "like function": (1.3, 0.3, "function"),
    "reverse the order": (1.6, 0, "function"),
    "pass unused parameter": (1.8, 0, "function"),
    "pass other helper": (2.0, 0, "function"),
    "call other helper": (3.0, 0, "function"),
    "add key": (2.8, 0, "function"),
    "other slice": (1.8, 0, "index"),
    "matrix product": (0.9, 0.2, "operator"),
    "transpose": (1.2, 0.3, "transpose"),
    "add axis": (1.1, 0.2, "axis"),
    "total": (2.2, 0.4, "missing_step"),
    "other size": (1.5, 0.1, "constant"),
    # Another value in its place. These add one of the costs below, for what is replaced.
    "other variable": (0, 0.03, "name"),
    "length instead": (0, 0.3, "name"),
    "constant instead": (0.5, 0.3, "name"),
    # A step around it. These add one of the costs below, for what it goes around.
    "add one": (0.8, 0, "off_by_one"),
    "add one to a count": (-0.3, 0, "off_by_one"),
    "negate": (-0.3, 0, "sign"),
    "absolute": (0, 0.3, "missing_step"),
    "usual step": (0.3, 0.2, "missing_step"),
    "mean": (0.2, 0, "missing_step"),
    "apply helper": (0.8, 0, "missing_step"),
    "apply math": (1.0, 0, "missing_step"),
    "apply variable": (1.4, 0.1, "missing_step"),
    "apply builtin": (0, 0.2, "missing_step"),
    "add index": (-0.2, 0.2, "index"),
    "wrap in list": (1.0, 0, "brackets"),
    # Steps that cost the same around anything.
    "count up to": (0.8, 0, "missing_step"),
    "join as an item": (1.0, 0.2, "brackets"),
    "distance": (1.8, 0.4, "missing_step"),
    "move a bound": (1.9, 0, "off_by_one"),
    "item for position": (2.6, 0, "index"),
    # Statements.
    "raise for return": (0.5, 0, "return"),
    "return for print": (1.0, 0, "return"),
    "return its value": (1.8, 0, "return"),
    "return self": (1.0, 0, "return"),
    "return variable": (1.2, 0, "return"),
    "return length": (1.6, 0.1, "return"),
    "return constant": (1.75, 0.05, "return"),
    "return counter": (2.2, 0, "return"),
    "raise instead": (3.0, 0, "return"),
    "other update": (1.1, 0.4, "operator"),
    "update for assignment": (1.3, 1.0, "assignment"),
    "append for update": (1.6, 0, "assignment"),
    "stray target": (0.6, 0, "name"),
    "other total": (1.9, 0, "name"),
    "other target": (3.0, 0, "name"),
    "swap targets": (1.6, 0, "swap"),
    "drop statement": (1.45, 0, "extra"),
    "drop if": (1.55, 0, "extra"),
    "first value": (1.0, 0, "missing_step"),
    "copy argument": (2.0, 0, "missing_step"),
    "carry over": (1.4, 0, "missing_step"),
    "keep the best": (2.4, 0, "missing_step"),
    "add guard": (3.0, 0.2, "guard"),
    "return after loop": (0.8, 0.3, "indentation"),
    "start before loop": (1.0, 0.3, "indentation"),
    "start inside loop": (1.5, 0, "indentation"),
    "move after block": (1.5, 0.3, "indentation"),
    "move into block": (1.6, 0.4, "indentation"),
    "move before block": (2.8, 0.3, "indentation"),
    "move into loop": (3.0, 0, "indentation"),
    "move down": (2.4, 0, "order"),
    "move up": (3.2, 0, "order"),
    "sibling throughout": (0.5, 0, "name"),
    "add import": (0.1, 0, "name"),
    "respell": (0.1, 0, "name"),
}

# The repair of a trap, by how sure it is that the code was not meant.
NEVER_MEANT, SELDOM_MEANT, SOMETIMES_MEANT = 0.2, 0.8, 1.0

# What is replaced by another value.
FOR_UNDEFINED, FOR_VARIABLE, FOR_SIMPLE, FOR_COMPOUND = 0.2, 1.6, 2.6, 4.0
# If another variable already holds the right value, the use is wrong, and not the definition.
FOR_SIBLING = 0.3
# What a step goes around.
AROUND_RESULT, AROUND_RETURNED, AROUND_PART, AROUND_VARIABLE = 2.6, 2.8, 3.1, 3.4

# What is added for the circumstances.
UNUSED, SIMILAR_NAME, SIMILAR_SHAPE, OTHER_SHAPE = -0.8, -0.4, 0.6, 1.8  # of the variable put in
ONLY_USE = 1.5  # of the variable taken out, whose definition would then serve nothing
LOCAL = 0.5  # the length of a variable, where a parameter's is likelier
UNKNOWN_SHAPE, WHOLE_NUMBER = 0.8, 0.7  # of what a step goes around
USUAL_SPOT, ODD_SPOT = 0.2, 1.2  # such as an update outside any loop, or a branch left empty
IN_HELPER, IN_IDLE_HELPER, IN_SHARED_HELPER = 0.2, 1.0, 4.0
NOT_IN_EVERY_FAILURE, ONLY_IN_FAILURES, WHERE_IT_RAISED = 0.6, -0.5, -0.8  # of the edit's line


def cost_of(rule: str, rank: int = 0) -> tuple[float, str]:
    """The cost of the rule's option with this rank, and its kind."""
    cost, step, kind = RULES[rule]
    return cost + step * rank, kind
