package machine

func (plan *Plan) Registers() int { return plan.registers }
