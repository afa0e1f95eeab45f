"""What is installed outside any project: WordNet, SemCor, NLTK's tagger and the optional packages."""
