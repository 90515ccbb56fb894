"""Finding what is wrong with a student's search, and the line that causes it.

`probes` are small trees. `runs` shows from outside whether the agent searches them rightly.
`recording` and `flow` follow the values inside one wrong run. `turns`, `depth`, `values`, `cuts`
and `crashes` name the mistake and rank the lines. `trials` tests them, and `finder` drives it all.
"""
