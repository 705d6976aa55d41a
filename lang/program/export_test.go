package program

func (plan *Plan) Registers() int { return plan.registers }
