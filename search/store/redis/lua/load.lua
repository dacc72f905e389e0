#!lua
-- Stores a batch of new SETs (loader.py). One command for each would keep Python busy for longer.
-- ARGV is JSON: each term, with its members.

local MOST_UNPACKED = 4000

for term, members in pairs(cjson.decode(ARGV[1])) do
  for first = 1, #members, MOST_UNPACKED do
    local last = math.min(first + MOST_UNPACKED - 1, #members)
    redis.call('SADD', KEYS[1] .. term, unpack(members, first, last))
  end
end
