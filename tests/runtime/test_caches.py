"""The caches of a home: how views are lent and evicted, and that a purge reaches them all."""

import pytest

from hitherto.runtime.caches import CachedView, Caches, FileCache, ViewCache


class Sized(CachedView):
    nbytes = 0


def held(cache, namespace, generation=1, nbytes=0):
    with cache.lend(namespace, generation, Sized) as view:
        view.nbytes = nbytes
        return view


def test_a_view_lasts_until_its_generation_is_spent_or_a_move_fails(tmp_path):
    cache = ViewCache(Caches(tmp_path))
    first = held(cache, "ana")
    assert held(cache, "ana") is first

    second = held(cache, "ana", generation=2)
    assert (first.is_dropped, second.is_dropped) == (True, False)

    with pytest.raises(KeyboardInterrupt), second.moving():
        raise KeyboardInterrupt
    assert held(cache, "ana", generation=2) is not second


def test_the_views_used_longest_ago_go_but_never_the_latest(tmp_path):
    cache = ViewCache(Caches(tmp_path), max_views=2, max_bytes=100)
    ana, ben = held(cache, "ana"), held(cache, "ben")
    held(cache, "ana")
    cat = held(cache, "cat")
    assert [each.is_dropped for each in (ana, ben, cat)] == [False, True, False]

    huge = held(cache, "dan", nbytes=101)
    assert [each.is_dropped for each in (ana, cat, huge)] == [True, True, False]


def test_a_purge_reaches_every_cache_even_of_a_part_that_was_never_opened(tmp_path):
    elsewhere = FileCache(Caches(tmp_path), "things")
    elsewhere.path("ana", "-scratch").mkdir(parents=True)
    for namespace in ("ana", "ben"):
        elsewhere.path(namespace, ".saved").touch()
    caches = Caches(tmp_path)
    caches.lazy(lambda: FileCache(caches, "things"))
    views = ViewCache(caches)
    ana, ben = held(views, "ana"), held(views, "ben")

    caches.purge("ana")

    assert list(elsewhere.folder.iterdir()) == [elsewhere.path("ben", ".saved")]
    assert (ana.is_dropped, ben.is_dropped) == (True, False)
