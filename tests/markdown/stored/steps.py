# region: step
x = "```"

y = 2
# endregion
