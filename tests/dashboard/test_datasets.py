from causeboard_app.datasets import Upload, uploaded


def test_the_outcome_on_offer_is_the_last_column_that_can_be_one():
    rows = (f"{row % 7 / 3},{row * 37 % 11 / 7},2020-01-{row + 1:02}\n" for row in range(30))
    dataset = uploaded(Upload("plants.csv", f"dose,height,day\n{''.join(rows)}".encode()))
    assert dataset.question("causes").outcome == "height"
