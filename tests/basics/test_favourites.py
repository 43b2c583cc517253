"""Chapter 0's first list: titles as people write them, and the films that they bring."""

import pytest

from course_utils.basics import find_films, recommend_films
from course_utils.basics.likes import likes_by_title, load_likes


@pytest.mark.parametrize(
    ("written", "title"),
    [
        ("the matrix", "Matrix, The (1999)"),
        ("Matrix, The", "Matrix, The (1999)"),
        ("The Godfather: Part II", "Godfather: Part II, The (1974)"),
        ("Empire Strikes Back", "Star Wars: Episode V - The Empire Strikes Back (1980)"),
        ("AMÉLIE", "Amelie (Fabuleux destin d'Amélie Poulain, Le) (2001)"),
        ("Se7en", "Seven (a.k.a. Se7en) (1995)"),
        ("Schindlers List", "Schindler's List (1993)"),
        ("Wall-E", "WALL·E (2008)"),
        ("Die Hard", "Die Hard (1988)"),
        ("Rocky 2", "Rocky II (1979)"),
        ("Titanic", "Titanic (1997)"),
        ("Titanic (1953)", "Titanic (1953)"),
    ],
)
def test_a_title_is_found_as_people_write_it(written, title, capsys):
    assert find_films(written) == find_films([written, title]) == [title]
    assert not capsys.readouterr().out


def test_every_film_is_found_by_its_own_title():
    titles = likes_by_title().index.tolist()
    assert find_films(titles) == titles


@pytest.mark.parametrize(
    ("written", "advice"),
    [
        ("Incepton", '"Inception (2010)"'),
        ("Shawshank", '"Shawshank Redemption, The (1994)"'),
        ("Dune (2021)", '"Dune (1984)"'),
        ("Mulan 1998", '"Mulan (1998)"'),
        ("Oppenheimer", "Try another"),
        ("", "Try another"),
    ],
)
def test_an_unknown_title_gets_advice_and_spoils_no_other(written, advice, capsys):
    assert find_films([written, "Up"]) == ["Up (2009)"]
    assert advice in capsys.readouterr().out


def test_the_list_has_the_highest_sums_of_cosines():
    fans = load_likes().groupby("item")["user"].agg(set)
    favourites = ["Alien (1979)", "Fargo (1996)"]
    scores = {
        film: sum(len(own & fans[f]) / (len(own) * len(fans[f])) ** 0.5 for f in favourites)
        for film, own in fans.drop(favourites).items()
        if len(own) >= 5
    }
    expected = sorted(scores, key=scores.get, reverse=True)[:12]
    assert recommend_films(["alien", "fargo"], 12)["film"].tolist() == expected


def test_with_nothing_to_go_on_the_list_is_of_the_most_liked(capsys):
    n_likes = likes_by_title()
    for favourites in ([], ["Oppenheimer"], [n_likes.idxmin()]):
        assert recommend_films(favourites, 3)["film"].tolist() == n_likes.index[:3].tolist()
        assert "most liked" in capsys.readouterr().out


def test_a_rare_favourite_is_pointed_out(capsys):
    recommend_films("Parasite")
    assert 'Few people here liked "Parasite (1982)"' in capsys.readouterr().out
