# DSPy's GEPA: rewrites an instruction after reading the checker's findings or the judge's critique.
name: gepa
debates: 150  # Roughly how many debates the search may use.
batch: 4  # How many debates the writer reads before each rewrite.
