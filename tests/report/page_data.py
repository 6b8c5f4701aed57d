"""Reads the data out of an explorer page."""

import base64
import json
import re
import struct
from pathlib import Path


def decoded(text, kind):
    return [value for (value,) in struct.iter_unpack(f"<{kind}", base64.b64decode(text))]


class Page:
    def __init__(self, path):
        self.text = Path(path).read_text(encoding="utf-8")
        self.data = json.loads(re.search(r'id="data">(.*?)</script>', self.text)[1])
        self.figures = {each["title"]: each["spec"] for each in self.data["charts"]["terms"]}

    def column(self, name):
        if name in self.data["rules"]:
            return decoded(self.data["rules"][name], "i")
        measure = self.data["measures"][name]
        values = decoded(measure["values"], "d")
        return [values[place] for place in decoded(measure["places"], "H")] if "places" in measure else values

    def sides(self, name):
        items = self.data["items"]
        return [[items[str(n)]["text"] for n in self.data["itemsets"][place]] for place in self.column(name)]

    def histogram(self, column):
        return self.figures[column]["layer"][0]["data"]["values"]

    def curve(self, column, term):
        points = self.figures[column]["layer"][-1]["layer"][0]["data"]["values"]
        return {point["x"]: point["degree"] for point in points if point["term"] == term}

    def bars(self, column):
        return {bar["term"]: bar["support"] for bar in self.figures[column]["data"]["values"]}
