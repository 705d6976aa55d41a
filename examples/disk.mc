# Darts at a disk: an area as a probability
X, Y ~ Uniform(0, 1)
inside = (X - 0.5)^2 + (Y - 0.5)^2 < 0.5^2

# The disk fills pi/4 of the square.
check P(inside) == pi/4

# A thousand darts, thrown as R throws them: every X, and then every Y.
P(inside) with n=1000, rng=R, seed=64

# A thousand times as many give one and a half more digits.
P(inside) with n=1e6, seed=64
