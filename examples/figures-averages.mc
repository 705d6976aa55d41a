# Running averages settle on the true value
set seed = 64
X ~ Gamma(2, 3)

# One run, then ten: the fourth moment is 120/81.
plot trace E[X^4] with n=1e4, ylim=[0, 3]
plot trace E[X^4] with n=1e4, reps=10, ylim=[0, 3]

# A probability is the share of the draws that fall in a range.
plot hist X with n=1e4, xlim=[0, 3], bins=30
plot trace P(0.2 < X < 0.5) with n=1e4, reps=10
