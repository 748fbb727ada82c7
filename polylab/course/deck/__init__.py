"""A notebook as a deck of slides, shared by `polylab present` and `polylab export`.

`execution` runs the notebook. `model` groups its cells into slides, by the conventions in `cells`.
`markup`, `mathml` and `outputs` turn each cell into HTML. `pages` writes the slides as a web page,
and the modules in `static/` fit them to the screen.
"""
