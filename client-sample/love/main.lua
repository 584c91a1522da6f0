-- A small top-down game: you see what your lantern lights, and bots hunt you with missiles.
--     love client-sample/love [HOST:PORT]
local Match = require("game.match")
local Player = require("game.player")
local scene = require("game.scene")

local address, match, player, failure

local function stop()
    if player then player.client:close() end
    if match then match.client:close() end
    match, player, failure = nil, nil, nil
end

local function start()
    stop()
    match = Match.new(address, function(world, err)
        failure = err
        if world then player = Player.new(address, world) end
    end)
end

local function axis(less, less_too, more, more_too)
    return (love.keyboard.isDown(more, more_too) and 1 or 0) - (love.keyboard.isDown(less, less_too) and 1 or 0)
end

function love.load(arguments)
    address = arguments[1]
    start()
end

function love.update(dt)
    failure = failure or match:update(dt)
    if player and not failure then
        player:aim(scene.to_world(love.mouse.getPosition()))
        failure = player:update(dt, axis("a", "left", "d", "right"), axis("w", "up", "s", "down"))
    end
end

function love.draw()
    if failure then
        scene.say(tostring(failure) .. "\n\nIs hitd running, without a secret? Press R to try again.")
    elseif player and player.ready then
        scene.draw(player)
    else
        scene.say("Connecting...")
    end
end

function love.mousepressed()
    if player then player:fire() end
end

function love.keypressed(key)
    if key == "space" and player then player:fire() end
    if key == "r" then start() end
    if key == "escape" then love.event.quit() end
end

function love.quit()
    stop()
end
