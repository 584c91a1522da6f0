-- Required after the game's main.lua, it plays by the keys until it has killed a bot and been hit, and takes a picture.
local scene = require("game.scene")

local draw, start, pictured, was_hit, walked = scene.draw, nil, false, false, false

-- luacheck: push ignore 122 (it stands in for the keyboard)
love.keyboard.isDown = function(key) return key == "d" and not walked end
-- luacheck: pop

local function picture(player)
    for _, flight in pairs(player.missiles) do
        if flight.shooter == player.id and flight.t > 0.6 and was_hit and not pictured then
            pictured = true
            love.graphics.captureScreenshot(function(image)
                local file = assert(io.open("love.png", "wb"))
                file:write(image:encode("png"):getString())
                file:close()
            end)
        end
    end
end

function scene.draw(player)
    draw(player)
    start = start or player.x
    walked = walked or player.x > start + 1
    was_hit = was_hit or player.health < player.rules.health
    if pictured and player.kills > 0 then
        print(("walked %s, light of %s"):format(walked, #player.light.polygon > 20 and "many corners" or "few"))
        love.event.quit()
    end
    if was_hit then love.keypressed("space") end
    picture(player)
    love.timer.sleep(0.02)
end

local say = scene.say
function scene.say(text)
    say(text)
    if text == "Connecting..." then return end
    print(text:match("^[^:]*"))
    love.event.quit()
end
