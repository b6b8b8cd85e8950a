"""Running jobs as a door does."""

import json

import numpy as np

from xlreg import jobs

CARS = {"example": "cars.csv"}


def ask(job, source=CARS, **request):
    """The outcome, after a trip through JSON that anything but plain data would fail."""
    outcome = jobs.run(job, {"source": source, **request})
    assert json.loads(json.dumps(outcome, allow_nan=False)) == outcome
    return outcome


def saved(folder, text, name="table.csv"):
    (folder / name).write_text(text, encoding="utf-8")
    return {"path": str(folder / name)}


def titled(view, start):
    return next(section for section in view["sections"] if section["title"].startswith(start))


def monthly_sales():
    """Four years of a trend and a season, with a little noise, beside an idle predictor."""
    random = np.random.default_rng(0)
    sales = 100 + 2 * np.arange(48) + 15 * np.tile(np.sin(np.arange(12) / 2), 4)
    rows = (
        f"{2020 + i // 12}-{i % 12 + 1:02}-01,{value + random.normal():.2f},{i * i % 41 + 1}"
        for i, value in enumerate(sales)
    )
    return "\n".join(["Month,Sales,Spend", *rows])


def customers():
    """Who left, as words and as 0 or 1; calls made; two rare regions; and gaps."""
    random = np.random.default_rng(0)
    rows = ["Years,Region,Plan,Extra,Left,Gone,Calls"]
    for i, years in enumerate(random.uniform(1, 10, 300)):
        left, calls = random.random() < 1 / (1 + np.exp(years / 2 - 2)), random.poisson(years / 4)
        region = ("Isles", "Moors")[i % 2] if i < 8 else random.choice(["North", "South"])
        plan, extra = (
            random.choice(["Basic", "Full", ""]),
            random.choice(["1.5", "2", "4", "7", ""]),
        )
        rows.append(
            f"{years:.2f},{region},{plan},{extra},{'Yes' if left else 'No'},{int(left)},{calls}"
        )
    return "\n".join(rows)
