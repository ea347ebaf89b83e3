"""A model-written right solution that makes the least obvious choices allowed."""

import math
import random

dice = random.Random()


class Vector(list):
    pass


def whole(value):
    return int(value) if value == int(value) else value


def backward_sum(values):
    return sum(reversed(list(values)))


def inner(u, v):
    return backward_sum(a * b for a, b in zip(u, v))


def last_best(options, key):
    return max(reversed(list(options)), key=key)


def shuffled(options):
    options = list(options)
    dice.shuffle(options)
    return options


def random_best(options, key):
    return max(shuffled(options), key=key)


def log_add(a, b):
    return (a + b + abs(a - b)) / 2 + math.log1p(math.exp(-abs(a - b)))


def momentum_descent(gradient, size, rate):
    """Nesterov's method from a random start, restarted whenever it runs uphill."""
    point = ahead = [dice.uniform(-0.1, 0.1) for _ in range(size)]
    age = 0
    for _ in range(2000):
        slope = gradient(ahead)
        if rate * max(map(abs, slope)) < 1e-7:
            break
        new = [a - rate * g for a, g in zip(ahead, slope)]
        move = [a - b for a, b in zip(new, point)]
        age = 0 if inner(move, slope) > 0 else age + 1
        point, ahead = new, [a + age / (age + 3) * m for a, m in zip(new, move)]
    return ahead
