# Grids win in one dimension, and random points in many
set seed = 64

# A normal tail area: a hundred points of the trapezoid rule beat thousands of draws.
plot error integrate(dnorm(x), x, 3, 8) with method=[plain, trapezoid, simpson], n=4096, reference=pnorm(8) - pnorm(3)

# A grid's error falls like n^(-2/d), and that of plain sampling like n^(-1/2) for any d.
plot error integrate(exp(sum(x)), x[2], 0, 1) with method=[plain, grid, sobol], reference=(e - 1)^2
plot error integrate(exp(sum(x)), x[6], 0, 1) with method=[plain, grid, sobol], reference=(e - 1)^6
