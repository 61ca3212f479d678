"""Where the explanation attacks get their words: misspellings, synonyms and inflections."""
