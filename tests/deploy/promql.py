"""Finds the names in a PromQL expression that nothing in Prometheus answers to.

Prometheus takes a misspelt metric, label or value for one that has no series yet.
"""

import re

MATCHERS = r'\{(?:[^"}]|"[^"]*")*\}'
LABEL_LIST = r"\b(?:by|on|ignoring)\s*\(([^)]*)\)"
KEYWORDS = {"and", "or", "unless", "offset", "Inf"}


def selectors_in(expression):
    """Returns each metric by itself, and with each value that one of its matchers names."""
    bare = re.sub(rf"{LABEL_LIST}|\[[^]]*\]", "", expression)
    selectors = set()
    for metric, matchers in re.findall(rf"\b([A-Za-z_]\w*)\b(?!\s*\()({MATCHERS})?", bare):
        if metric not in KEYWORDS:
            selectors.add(metric)
        for label, operator, text in re.findall(r'(\w+)(=~|!~|!=|=)"([^"]*)"', matchers):
            if "~" in operator:
                selectors |= {f'{metric}{{{label}=~"{value}"}}' for value in text.split("|")}
            else:
                selectors.add(f'{metric}{{{label}="{text}"}}')
    return selectors


async def unknown_names(prometheus, expression, *, shown_labels=()):
    """`shown_labels` are those that a legend or an alert's text uses."""
    series = {each: await prometheus.labels_of(each) for each in selectors_in(expression)}
    known = {label for found in series.values() for labels in found for label in labels}
    grouped = re.findall(r"\w+", " ".join(re.findall(LABEL_LIST, expression)))
    return {each for each, found in series.items() if not found} | (
        {*grouped, *shown_labels} - known
    )
