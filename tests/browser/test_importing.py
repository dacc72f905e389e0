from playwright.sync_api import expect

from tracker.models import Item


def test_a_sheet_is_uploaded_mapped_and_imported(page, sign_in, ada):
    sign_in(page, ada)
    page.goto("/import?project=WEB")
    sheet = {"name": "snags.csv", "mimeType": "text/csv", "buffer": b"Snag,Room\nLeak,Attic\n"}
    page.get_by_label("Files").set_input_files(sheet)
    page.get_by_role("button", name="Upload and preview").click()
    page.get_by_label("Snag").select_option("Title")
    page.get_by_role("button", name="Update the preview").click()
    expect(page.get_by_role("region", name="First rows")).to_contain_text("Leak")
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_text("Imported 1 item")).to_be_visible()
    assert str(Item.objects.get()) == "WEB-1 Leak"
