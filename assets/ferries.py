"""Writes a made-up log of five ferries in a bay: python3 assets/ferries.py > assets/ferries.csv"""

import random
from datetime import datetime, timedelta
from math import cos, pi, sin

PIERS = [(0.0, 0.0), (0.052, 0.004), (0.034, 0.021), (0.006, 0.018), (0.026, -0.007)]
ROUTES = {"Auk": [0, 1], "Eider": [2, 0, 3], "Fulmar": [1, 2, 4], "Petrel": [3, 4], "Tern": [4, 0, 2, 1]}
START, SECONDS, CROSSING = datetime.fromisoformat("2026-06-01T08:00:00+02:00"), 2400, 620

random.seed(1)
print("time,ferry,lat,lon")
for number, (ferry, route) in enumerate(ROUTES.items()):
    second = 0
    while second <= SECONDS:
        leg, share = divmod(second / CROSSING + 0.23 * number, 1)
        (x0, y0), (x1, y1) = (PIERS[route[(int(leg) + step) % len(route)]] for step in (0, 1))
        way = (1 - cos(pi * share)) / 2
        bow = 0.14 * sin(pi * way)
        east, north = x0 + (x1 - x0) * way - 2 * (y1 - y0) * bow, y0 + (y1 - y0) * way + (x1 - x0) * bow / 2
        print(f"{(START + timedelta(seconds=second)).isoformat()},{ferry},{58.9 + north:.5f},{10.7 + east:.5f}")
        second += random.choice((15, 20, 30))
