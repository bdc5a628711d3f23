"""`/ship`: takes a ticket, a requirement or a sentence to a pull request.

Begin with `tasks`, which reads what was asked for, and `runs`, which starts it. The agents in `agents/ship`
do the work. `delivery` pushes the branch, `polling` brings back what becomes of its pull request,
`feedback` makes a card of what people say of it, and `updates` offers to merge a base that has moved.
"""
