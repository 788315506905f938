"""Teaching ECO vectors with another encoder. `distill`, in `distilling`, is its public face.

A teacher that is itself ECO vectors is kept and extended with the user's words (`adapting`) and
terms (`joining`). Any other is asked about texts of the corpus (`questions`, `asking`), and new
tables are fitted to its answers (`student`, `fitting`).
"""
