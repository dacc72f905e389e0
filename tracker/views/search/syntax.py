"""The short help on the search page. docs/query-language.md is the reference."""

EXAMPLES = [
    ("the app hangs when I sign in", "Describe a bug in your own words"),
    ("what did we fix this month", "A question becomes filters"),
    ("unassigned high priority bugs", "So does this"),
    ("is:open sort:priority-desc", "Or write the filters yourself"),
]
SYNTAX = {
    "Words": [
        ("nginx timeout", "Both words, anywhere"),
        ("app hangs when I sign in", "Or the closest. Paste a trace, too"),
        ("bugs that I reported", "A question offers its filters"),
        ('"null pointer"', "This exact phrase"),
        ("conf*", "Words that start so"),
        ("in:title crash", "Or body, comments, attachments"),
        ("crash OR hang", "Either word"),
        ("crash -(ios OR mac)", "Leave some out"),
        ("#123", "That item first"),
    ],
    "Fields": [
        ("is:open", "Any status but closed"),
        ("status:new,qa", "Either value"),
        ("type:bug priority:high", "Both filters"),
        ("owner:@me", "Or reporter, commenter, updater"),
        ('label:"help missing"', "Or milestone, project"),
        ("no:owner has:label", "Empty, or not"),
        ("is:blocked", "Or is:overdue, is:watching"),
        ("parent:KEY", "Or blocks, blocked-by, related"),
        ("milestone:@current", "This sprint"),
        ("was-in:2.0", "In that milestone when it was closed"),
    ],
    "Dates and numbers": [
        ("updated:-2w", "In the last two weeks"),
        ("created:2024-03", "In that month"),
        ("closed:-1w due:<today", "Closing and due dates"),
        ("open-on:2024-06-30", "Open at the end of that day"),
        ("estimate:1..3", "Ends included"),
        ("comments:>10", "Or duplicates, occurrences"),
    ],
    "Order": [
        ("sort:priority-desc", "Critical first"),
        ("sort:status-asc,key-asc", "Any number of columns"),
        ("group:owner", "Sections, or a board's columns"),
    ],
}
