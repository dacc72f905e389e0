"""Posts to a URL when an item starts to match a query.

An action notes a `Happening`. In the background, `matching` turns those into messages, and
`sending` has `wording` make the body of each.
"""
