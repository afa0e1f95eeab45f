"""Reading a word's uses together: the concordance and the sense report."""
