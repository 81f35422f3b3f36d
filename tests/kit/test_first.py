def test_story(database, visto, visitor, refund, maya, shop):
    maya.approve(refund)
    assert visitor.outcome(refund)["approval"]["state"] == "succeeded"
    assert len(shop.refunds) == 1


def test_up(database, visto, maya):
    visto.restart()
    assert maya.http.get(visto.url + "/healthz").status_code == 200


def test_up2(visto, maya):
    pass


def test_page(visto, page):
    visto.widget(page).open()
