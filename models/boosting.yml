# Gradient-boosted trees: often the most accurate, and so the measure of what simpler models give up.
kind: boosting
