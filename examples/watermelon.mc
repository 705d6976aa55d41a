# A watermelon in 20 dimensions is nearly two-thirds skin
set seed = 64

# Its radius is 20 cm and its skin 1 cm. Volume goes like the 20th power of the radius.
skin = 1 - (19/20)^20

# Darts at the box around it would almost all miss. But 20 coordinates of a point
# on the sphere in 22 dimensions are uniform in the ball, and normals give such a point.
Z[22] ~ Normal(0, 1)
radius = 20 * norm(Z[1..20]) / norm(Z)
P(radius > 19)

# The same share, added up shell by shell.
check integrate(20 * r^19 / 20^20, r, 19, 20) == skin
