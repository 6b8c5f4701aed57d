"""Generated customers and baskets, with known causes."""

import random

TYPES = {"id": int, "plan": str, "region": str, "age": float, "spend": float, "churn": str}


def customers(start, count, *, risk=0.6, plans="abc", seed=0):
    """Those on plan a churn with this risk, and the others with 0.1."""
    rng = random.Random(f"{start} {seed}")
    rows = []
    for number in range(start, start + count):
        plan, age = rng.choice(plans), round(rng.uniform(18, 80), 1)
        churn = "yes" if rng.random() < (risk if plan in "az" else 0.1) else "no"
        spend = round(rng.uniform(0, 50) + 30 * (plan == "b"), 2)
        rows.append(dict(zip(TYPES, (number, plan, rng.choice(["n", "s", "e"]), age, spend, churn), strict=True)))
    return rows


def baskets(start, count, products):
    rng = random.Random(start)
    return [
        {"basket": number, "product": product, "amount": rng.randint(1, 6)}
        for number in range(start, start + count)
        for product in rng.sample(products, rng.randint(1, 4))
    ]
