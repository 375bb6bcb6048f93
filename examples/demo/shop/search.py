def find(names, word):
    return [name for name in names if word.lower() in name.lower()]
