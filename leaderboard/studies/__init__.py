"""The papers' experiments, beside their published figures.

`thesis` is the data, `experiment` turns a study into runs, `claims` judges them, and `summary`
sets out the result. `bandit` is the one study that needs no env.
"""
