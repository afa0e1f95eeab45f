"""Scores, intervals and agreement.

What `status` and the screens need is written out, since importing scikit-learn or SciPy's statistics would take
several times as long as those commands do. Tests check it against those, or published examples.
"""
