"""The names that logs usually give their columns."""

import re

#: For each role, the names that are plainly better, then the others.
USUAL_NAMES = {
    "user": (
        "userid uid customerid clientid visitorid reviewerid memberid householdid householdkey",
        "user username customer client visitor reviewer member household",
    ),
    "item": (
        "itemid iid productid articleid movieid bookid trackid songid sku asin isbn stockcode",
        "item product article movie book track song parentasin",
    ),
    "time": (
        "timestamp ts datetime unixtime unixreviewtime eventtime transactiontimestamp",
        "time date tdat createdat orderedat orderdate invoicedate purchasedate reviewtime",
    ),
}


def best_named(role: str, names: list[str]) -> list[str]:
    """Those of `names` that fit a role best, whatever their letter case and spacing."""
    for usual in USUAL_NAMES[role]:
        if found := [n for n in names if re.sub(r"[\s_-]", "", n.casefold()) in usual.split()]:
            return found
    return []
