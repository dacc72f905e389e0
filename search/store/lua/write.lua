#!lua
-- Applies one Write (writer.py). ARGV is that as JSON, then primary keys and their records.
-- Redis refuses the whole script when it is full.

local sets, meta, feed, vocabulary, records, newer_rows, newer_words = unpack(KEYS)
local call = redis.call
local write = cjson.decode(ARGV[1])

local state = call('HMGET', meta, 'stamp', 'capacity', 'largest_set', 'largest_bucket')
if state[1] ~= write.expected then return 0 end
local capacity, largest_set, largest_bucket = tonumber(state[2]), state[3] + 0, state[4] + 0

-- An error would not undo what came before it. Without a stamp, the index counts as lost.
call('HDEL', meta, 'stamp')

local function is_listed(term)
  return term:find('^[wt]')
end

local function is_word(term)
  return term:find('^w1:')
end

-- Workers look for spellings among the words that they know, and skip those that are too rare.
local words = {}
local function announce(term, size, added)
  if is_word(term) and bit.bxor(size, size - added) > size - added then -- Past a power of two.
    call('HSET', newer_words, term:sub(4), size)
    words[#words + 1] = term:sub(4) .. ' ' .. size
  end
end

local function set_bits(key, numbers, bit)
  for _, number in ipairs(numbers) do call('SETBIT', key, number, bit) end
end

local function add(term, numbers)
  local key = sets .. term
  local kind = call('TYPE', key).ok
  if kind == 'string' then
    set_bits(key, numbers, '1')
    return is_word(term) and announce(term, call('BITCOUNT', key), #numbers)
  end
  if kind == 'none' and is_listed(term) then call('ZADD', vocabulary, '0', term) end
  local added = call('SADD', key, unpack(numbers))
  local size = call('SCARD', key)
  announce(term, size, added)
  if size > (term:find('^#') and largest_bucket or largest_set) or term:find('^F') then
    numbers = call('SMEMBERS', key)
    call('DEL', key)
    call('SETBIT', key, capacity - 1, '0')
    set_bits(key, numbers, '1')
  end
end

local function remove(term, numbers)
  local key = sets .. term
  if call('TYPE', key).ok == 'string' then
    set_bits(key, numbers, '0')
    if call('BITPOS', key, '1') < 0 then call('DEL', key) end
  else
    call('SREM', key, unpack(numbers))
  end
  if is_listed(term) and call('EXISTS', key) == 0 then call('ZREM', vocabulary, term) end
end

for term, numbers in pairs(write.added) do add(term, numbers) end
for term, numbers in pairs(write.removed) do remove(term, numbers) end
for _, key in ipairs(write.deleted) do call('HDEL', records, key) end
for i = 2, #ARGV, 2 do call('HSET', records, ARGV[i], ARGV[i + 1]) end

local rows = {}
for number, row in pairs(write.rows) do
  call('HSET', newer_rows, number, row)
  rows[#rows + 1] = row
end

call('XADD', feed, 'MAXLEN', '~', write.feed_length, write.stamp,
  'keys', write.keys, 'rows', table.concat(rows, '\n'), 'words', table.concat(words, ' '))
call('HSET', meta, 'stamp', write.stamp, 'next', write.next)
return 1
