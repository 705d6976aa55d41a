# An integral that converges, and averages that never do
set seed = 64
g(x) = sin(2*pi/x)/x
X ~ Uniform(0, 1)

plot curve g(x), x, 0, 1

# Ten times the draws do not help.
plot trace E[g(X)] with n=1e4, reps=10, ylim=[-20, 20]
plot trace E[g(X)] with n=1e5, reps=10, ylim=[-20, 20]

# The tail falls like 1/t, too slowly for |g| to have a mean.
plot tail g(X)
