# Darts at a disk: an area as a probability
# A point thrown at the unit square lands in the inscribed disk with probability pi/4.
X, Y ~ Uniform(0, 1)
inside = (X - 0.5)^2 + (Y - 0.5)^2 < 0.5^2
P(inside)
pi/4
