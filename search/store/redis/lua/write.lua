#!lua
-- Applies one Write (writer.py). ARGV is that as JSON, then its Change for the feed.
-- Redis refuses the whole script when it is full.

local sets, meta, feed, buckets = unpack(KEYS)
local call = redis.call
local write = cjson.decode(ARGV[1])

local state = call('HMGET', meta, 'revision', 'capacity', 'largest_set')
if state[1] ~= write.expected or write.segment and call('PERSIST', write.segment) == 0 then
  return 0
end
local capacity, largest_set = tonumber(state[2]), tonumber(state[3])

-- An error would not undo what came before it. Without a revision, the index counts as lost.
call('HDEL', meta, 'revision')

-- Readers look for spellings among the words that they know, and skip those that are too rare.
local words = {}
local function announce(term, size, added)
  if term:find('^w:%D+$') and bit.bxor(size, size - added) > size - added then -- Past a power of two.
    words[#words + 1] = term:sub(3) .. ' ' .. size
  end
end

local function set_bits(key, numbers, bit)
  for i = 1, #numbers do call('SETBIT', key, numbers[i], bit) end
end

local function bucket_of(term)
  return buckets .. call('ZRANGE', buckets, '[' .. term, '-', 'BYLEX', 'REV', 'LIMIT', '0', '1')[1]
end

-- The rows that a bucket has for a term, less these.
local function packed_without(bucket, term, numbers)
  local packed, kept = call('HGET', bucket, term), {}
  if packed then
    local given = {}
    for i = 1, #numbers do given[numbers[i]] = true end
    for number in packed:gmatch('%d+') do
      if not given[number] then kept[#kept + 1] = number end
    end
  end
  return kept
end

-- A SET that is passed over becomes a bitmap when it next grows.
local MOST_CONVERTED, converted = 8000, 0

local function add(term, filed, dense, numbers)
  local key, added = sets .. term, #numbers
  local kind = call('TYPE', key).ok
  if kind == 'string' then
    set_bits(key, numbers, '1')
    return term:find('^w:') and announce(term, call('BITCOUNT', key), added)
  end
  if kind == 'none' and filed then
    local bucket = bucket_of(term)
    for _, number in ipairs(packed_without(bucket, term, numbers)) do numbers[#numbers + 1] = number end
    local packed = table.concat(numbers, ',')
    local fits = #packed <= write.packed_bytes
    call('HSET', bucket, term, fits and packed or '')
    if call('HLEN', bucket) > write.most_in_bucket then call('HSET', meta, 'crowded', '1') end
    if fits then return announce(term, #numbers, added) end
  end
  call('SADD', key, unpack(numbers))
  local size = call('SCARD', key)
  announce(term, size, added)
  if dense or size > largest_set and converted < MOST_CONVERTED then
    converted = converted + size
    numbers = call('SMEMBERS', key)
    call('DEL', key)
    call('SETBIT', key, capacity - 1, '0')
    set_bits(key, numbers, '1')
  end
end

local function remove(term, filed, numbers)
  local key = sets .. term
  local kind = call('TYPE', key).ok
  if kind == 'string' then
    set_bits(key, numbers, '0')
    if call('BITPOS', key, '1') < 0 then call('DEL', key) end
  elseif kind == 'set' then
    call('SREM', key, unpack(numbers))
  end
  if filed and call('EXISTS', key) == 0 then
    local bucket = bucket_of(term)
    local kept = packed_without(bucket, term, numbers)
    if #kept > 0 then call('HSET', bucket, term, table.concat(kept, ',')) else call('HDEL', bucket, term) end
  end
end

for _, move in ipairs(write.moves) do
  local term, joins, filed, dense, numbers = unpack(move)
  if joins then add(term, filed, dense, numbers) else remove(term, filed, numbers) end
end
-- A reader that is a moment behind may still ask for these.
for _, key in ipairs(write.replaced) do call('EXPIRE', key, write.seconds_to_linger) end
call('HSETNX', meta, 'first_write', write.time)

call('XADD', feed, write.revision, 'change', ARGV[2], 'words', table.concat(words, ' '))
call('HSET', meta, 'revision', write.revision)
return 1
