--- The game's backend: it makes a world, and runs the bots. A real one would run beside the server.
local hitd = require("hitd")

local BOT_HEALTH, BOT_RESPAWN, BOT_RELOAD = 60, 3, 2.5
local BOT_HOMES = { { -4, 0, -8 }, { 9, 0, -3 }, { -15, 0, 0 }, { 15, 0, 9 }, { 3, 0, -9 } }
local BODY = { { shape = "sphere", center = { 0, 1, 0 }, radius = 0.5 } }
local RULES = {
    linger = 0,
    player = { max_speed = 6, eye_height = 1, hitboxes = BODY },
    weapons = {
        missile = { kind = "locked", damage = 30, range = 16, cooldown = 0.4, speed = 12, bend = { 1.5, 0, 0 } },
        dart = { kind = "locked", damage = 10, range = 10, cooldown = 2, speed = 8 },
    },
}

local function wall(x, z, width, depth)
    return { shape = "box", center = { x, 1, z }, size = { width, 2, depth } }
end

local function pillar(x, z)
    return { shape = "capsule", a = { x, 0, z }, b = { x, 2, z }, radius = 0.9 }
end

local LEVEL = {
    spawns = { { 0, 0, 2 } },
    colliders = {
        wall(0, -12, 37, 1), wall(0, 12, 37, 1), wall(-18, 0, 1, 25), wall(18, 0, 1, 25),
        wall(-10, -5, 6, 1), wall(-12.5, -2, 1, 5), wall(9, 5, 6, 1), wall(11.5, 7.5, 1, 4), wall(12, -7, 3, 3),
        wall(-3, 7, 2, 2), pillar(-5, 0), pillar(0, -4), pillar(5, 0), pillar(-11, 7), pillar(3, 8),
    },
}

local Match = {}
Match.__index = Match

--- `done(world)` or `done(nil, err)` runs once the world is there.
function Match.new(address, done)
    local client = hitd.open(address, { role = "host", timeout = 5 })
    local self = setmetatable({ client = client, bots = {} }, Match)
    client:on("joined", function(joined) self.prey = joined.entity end)
    client:on("died", function(death)
        local bot = self.bots[death.entity]
        if bot then bot.dead, bot.wait = true, BOT_RESPAWN end
    end)
    local world = ("lantern-%d"):format(love.math.random(1e9))
    client:call("world.create", { world = world, level = LEVEL, rules = RULES, idle_timeout = 1 }, function(_, err)
        if err then return done(nil, err) end
        for id, home in ipairs(BOT_HOMES) do
            client:notify("entity.spawn", { id = id, position = home, hitboxes = BODY, health = BOT_HEALTH, team = 1 })
            self.bots[id] = { wait = id * BOT_RELOAD / #BOT_HOMES }
        end
        done(world)
    end)
    return self
end

function Match:act(id, bot)
    local client = self.client
    if bot.dead then
        client:notify("entity.update", { id = id, health = BOT_HEALTH, position = BOT_HOMES[id], teleport = true })
    end
    bot.dead, bot.wait = false, BOT_RELOAD
    -- The server refuses a shot at what is out of range or sight, which tells the bot to go and look.
    client:call("entity.fire", { id = id, weapon = "dart", target = self.prey }, function(shot)
        local behavior = shot and "wander" or "pursue"
        client:notify("entity.steer", { id = id, behavior = behavior, target = self.prey, max_speed = 2, radius = 0.5 })
    end)
end

--- Returns an error once the connection has ended.
function Match:update(dt)
    for id, bot in ipairs(self.bots) do
        bot.wait = bot.wait - dt
        if bot.wait <= 0 and self.prey then self:act(id, bot) end
    end
    return select(2, self.client:update())
end

return Match
