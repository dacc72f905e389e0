"""What Flyswat accepts. Past a limit, the refusal is quick and names it."""

TITLE_LENGTH = 1_000
TEXT_LENGTH = 10_000_000  # characters in a description or a comment
NAME_LENGTH = 255  # of a label, a milestone or a file
LABELS_PER_ITEM = 200
NUMBER = 1_000_000_000  # the greatest that a field of an item takes
ATTACHMENT_BYTES = 25 * 1024 * 1024
BULK_EDIT_ITEMS = 50_000
SHOWN_LENGTH = 50_000  # characters of one text on the item page; the rest is a link away
RENDER_SECONDS = 0.5  # of processor time to format one text, after which it is shown as typed
PAGE_RENDER_SECONDS = 1.5  # the same, for all the texts of a page
API_PAGE_ITEMS = 1_000
SAVED_SEARCHES = 100  # of one person
THROTTLE_MINUTES = 15
SIGN_IN_ATTEMPTS = 10  # for one account, in THROTTLE_MINUTES
RESET_MAILS = 3  # to one address, in THROTTLE_MINUTES
IMPORT_BYTES = 2 << 30  # of one file, unpacked
IMPORT_PACKING = 500  # how many times its size a gzip or xlsx file may unpack to...
IMPORT_FREE_BYTES = 128 << 20  # ...once that is more than this
IMPORT_UPLOAD_BYTES = 256 << 20  # of all the files of one upload
IMPORT_ROWS = 2_000_000
IMPORT_ROW_LENGTH = 50_000_000  # characters of one item with its comments
IMPORT_COLUMNS = 5_000
IMPORT_REFUSALS = 100_000
IMPORT_NUMBER = 10**15  # leaves room for later items below 2**53, where JavaScript loses digits
IMPORT_ORIGINAL_LENGTH = 100_000  # characters of one value kept as it was
