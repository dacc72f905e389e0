#!lua
-- Stores a batch of new SETs (loader.py). One command for each would keep Python busy for longer.
-- ARGV is JSON: the terms, the size of each one's set, all their members, and the terms to list.

local sets, vocabulary = unpack(KEYS)
local terms, sizes, members, listed = unpack(cjson.decode(ARGV[1]))
local MOST_UNPACKED = 4000

local done = 0
for i, term in ipairs(terms) do
  local last = done + sizes[i]
  for first = done + 1, last, MOST_UNPACKED do
    redis.call('SADD', sets .. term, unpack(members, first, math.min(first + MOST_UNPACKED - 1, last)))
  end
  done = last
end
for _, term in ipairs(listed) do redis.call('ZADD', vocabulary, '0', term) end
