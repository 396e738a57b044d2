READS = []


def still(page):
    page.title("Own")
    page.describe("Costs $5 & <more> [or *less*]")
