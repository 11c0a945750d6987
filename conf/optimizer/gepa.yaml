# DSPy's GEPA: rewrites an instruction after reading the checker's findings or the judge's critique.
name: gepa
debates: 150  # about how many the search may ask for
batch: 4  # debates that the writer reads for one rewrite
